// Plotly is large, so it is fetched only when a chart is first wanted.

/** @type {Promise<unknown> | undefined} */ let loading;

/** @param {string} name */
export const token = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** @param {HTMLElement} element @param {object[]} traces @param {object} layout @param {object} [config] */
export async function chart(element, traces, layout, config = {}) {
  await (loading ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: "/static/plotly/plotly.min.js" });
    script.onload = resolve;
    script.onerror = () => {
      loading = undefined;
      reject(new Error("The chart could not be loaded."));
    };
    document.head.append(script);
  }));
  const font = { color: token("quiet"), size: 11, family: "system-ui, sans-serif" };
  const look = { paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)", font };
  await Plotly.react(
    element,
    traces,
    { ...look, ...layout },
    { displayModeBar: false, responsive: true, ...config },
  );
}
