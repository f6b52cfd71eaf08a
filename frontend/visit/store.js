// All that the phone keeps of patients: the outbox with its files, and a roster that lasts a day.

const DAY_MS = 24 * 3600 * 1000;
const TRIAL_MS = 5000;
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

/** Every user's. @returns {Promise<OutboxEntry[]>} */
export const allOutgoing = () => transact("readonly", ({ outbox }) => outbox.getAll());

/** @param {string} clip @returns {Promise<Blob | undefined>} */
export async function fileOf(clip) {
  const stored = await transact("readonly", ({ files }) => files.get(clip));
  return stored instanceof ArrayBuffer ? new Blob([stored]) : stored;
}

/**
 * A private WebKit window cannot store a Blob. The attempt may never end, and then blocks its database
 * for good, so it is made in one that holds nothing. @returns {Promise<boolean>}
 */
const canStoreBlobs = () =>
  new Promise((resolve) => {
    setTimeout(resolve, TRIAL_MS, false);
    const opening = indexedDB.open("lusweb-trial", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("trial");
    opening.onerror = () => resolve(false);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("trial", "readwrite");
      transaction.oncomplete = () => resolve(true);
      transaction.onerror = transaction.onabort = () => resolve(false);
      transaction.objectStore("trial").put(new Blob(["?"]), "only");
      opening.result.close();
    };
  });

/**
 * Save an entry and, in the same step, the files that it gains or loses.
 * @param {OutboxEntry} entry @param {[string, Blob | null][]} [changedFiles]
 */
export async function saveOutgoing(entry, changedFiles = []) {
  /** @type {[string, Blob | ArrayBuffer | null][]} */ const contents = [];
  // Bytes can be stored anywhere, but a whole exam's cost much memory.
  const asBytes = changedFiles.some(([, blob]) => blob) && !(await canStoreBlobs());
  for (const [clip, blob] of changedFiles)
    contents.push([clip, blob && asBytes ? await blob.arrayBuffer() : blob]);
  await transact("readwrite", ({ outbox, files }) => {
    outbox.put(entry, entry.id);
    for (const [clip, content] of contents) content ? files.put(content, clip) : files.delete(clip);
  });
}

/**
 * Change an entry as it is stored now, so that the nurse and the sender never undo each other's work.
 * The files of clips that have arrived are dropped in the same step.
 * @param {string} id @param {(entry: OutboxEntry) => unknown} change
 * @returns {Promise<OutboxEntry | undefined>} the result, if the entry is still there
 */
export async function changeOutgoing(id, change) {
  /** @type {OutboxEntry | undefined} */ let entry;
  await transact("readwrite", ({ outbox, files }) => {
    const reading = outbox.get(id);
    reading.onsuccess = () => {
      entry = reading.result;
      if (!entry) return;
      change(entry);
      outbox.put(entry, id);
      for (const clip of entry.clips) if (clip.received) files.delete(clip.id);
    };
  });
  return entry;
}

/**
 * Remove an entry and its files, if it is still as the caller means.
 * @param {string} id @param {(entry: OutboxEntry) => boolean} isMeant
 */
export const removeOutgoing = (id, isMeant) =>
  transact("readwrite", ({ outbox, files }) => {
    const reading = outbox.get(id);
    reading.onsuccess = () => {
      if (!reading.result || !isMeant(reading.result)) return;
      outbox.delete(id);
      for (const clip of reading.result.clips) files.delete(clip.id);
    };
  });

/** @param {Identity} patient @returns {Identity} without the record number or anything else */
export const bareIdentity = ({ id, name, birth_date }) => ({ id, name, birth_date });

/** @param {NurseLists} lists */
const putRoster = (lists) =>
  transact("readwrite", ({ roster }) => roster.put({ ...lists, savedAt: Date.now() }, "only"));

/** @param {NurseHome} home */
export const saveRoster = ({ user, services, patients, exams, notices, due, messages }) =>
  putRoster({
    user,
    services,
    patients: patients.map(bareIdentity),
    exams: exams.map((exam) => ({ ...exam, patient: bareIdentity(exam.patient) })),
    notices: notices.map((each) => ({
      ...each,
      patient: /** @type {Patient} */ (bareIdentity(each.patient)),
    })),
    due: due.map((each) => ({
      ...each,
      order: { ...each.order, patient: bareIdentity(each.order.patient) },
    })),
    messages: messages.map((each) => ({ ...each, patient: bareIdentity(each.patient) })),
  });

/** After a day the lists go, and only whose they were and whom to call stay. @returns {Promise<NurseLists | undefined>} */
export async function loadRoster() {
  const roster = await transact("readonly", (stores) => stores.roster.get("only"));
  if (!roster || Math.abs(Date.now() - roster.savedAt) <= DAY_MS) return roster;
  const emptied = { user: roster.user, services: roster.services, patients: [] };
  await putRoster(emptied);
  return emptied;
}

export const forgetRoster = () => transact("readwrite", ({ roster }) => roster.clear());
