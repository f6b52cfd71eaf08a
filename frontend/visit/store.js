// All that the phone keeps: the outbox with its files, and a roster that lasts a day.

const DAY_MS = 24 * 3600 * 1000;
/** @type {Promise<IDBDatabase> | undefined} */ let opened;

function database() {
  return (opened ??= new Promise((resolve, reject) => {
    const opening = indexedDB.open("lusweb", 1);
    opening.onupgradeneeded = () => {
      for (const name of ["outbox", "files", "roster"]) opening.result.createObjectStore(name);
    };
    opening.onsuccess = () => {
      opening.result.onclose = () => (opened = undefined); // A locked phone may close it.
      resolve(opening.result);
    };
    opening.onerror = () => {
      opened = undefined;
      reject(opening.error);
    };
  }));
}

/**
 * Resolves once the change is on disk.
 * @param {IDBTransactionMode} mode
 * @param {(stores: Record<string, IDBObjectStore>) => IDBRequest | void} work
 * @returns {Promise<any>}
 */
async function transact(mode, work) {
  const names = ["outbox", "files", "roster"];
  const transaction = (await database()).transaction(names, mode, { durability: "strict" });
  const request = work(Object.fromEntries(names.map((name) => [name, transaction.objectStore(name)])));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request?.result);
    transaction.onabort = () =>
      reject(new Error("This could not be saved on the phone. Is its storage full?"));
  });
}

/** Every user's. @returns {Promise<Outgoing[]>} */
export const allOutgoing = () => transact("readonly", ({ outbox }) => outbox.getAll());

/** @param {string} clip @returns {Promise<Blob | undefined>} */
export const fileOf = (clip) => transact("readonly", ({ files }) => files.get(clip));

/**
 * Save an entry and, in the same step, the files that it gains or loses.
 * @param {Outgoing} entry @param {[string, Blob | null][]} [changedFiles]
 */
export const saveOutgoing = (entry, changedFiles = []) =>
  transact("readwrite", ({ outbox, files }) => {
    outbox.put(entry, entry.id);
    for (const [clip, blob] of changedFiles) blob ? files.put(blob, clip) : files.delete(clip);
  });

/** @param {Outgoing} entry */
export const removeOutgoing = (entry) =>
  transact("readwrite", ({ outbox, files }) => {
    outbox.delete(entry.id);
    for (const clip of entry.clips) files.delete(clip.id);
  });

/** @param {Roster} roster */
const putRoster = (roster) => transact("readwrite", (stores) => stores.roster.put(roster, "only"));

/** @param {Home} home @returns {Promise<Roster>} */
export async function saveRoster({ user, services, patients }) {
  const identities = patients.map(({ id, name, birth_date }) => ({ id, name, birth_date }));
  const roster = { user, services, patients: identities, savedAt: Date.now() };
  await putRoster(roster);
  return roster;
}

/** After a day the patients go. Whose phone it is stays, so that she still sees her outbox. */
export async function loadRoster() {
  /** @type {Roster | undefined} */
  const roster = await transact("readonly", (stores) => stores.roster.get("only"));
  if (roster?.patients.length && Math.abs(Date.now() - roster.savedAt) > DAY_MS) {
    roster.patients = [];
    await putRoster(roster);
  }
  return roster;
}

export const forgetRoster = () => transact("readwrite", ({ roster }) => roster.clear());
