// What a table may say of a field, and how `fields.test.ts` checks it. A row's key is a path below `spec`, without list
// positions. It stands for all below that path too, but for what has a row of its own.

/** These files of `src` read it. The key of every field below it must be a word of their code. */
export const followed = (...files) => ({ is: 'followed', files });

/** These files hand it whole to a tool, so only its own key must be a word of their code. */
export const passedOn = (...files) => ({ is: 'followed', files, isWhole: true });

/** As a followed row, and `build` must give something else once `spec` is merged into the scene's. */
export const changing = (row, spec) => ({ ...row, spec });

/** Setting it must leave `build` as it was. Without a value, one with every field is made from the CRD's schema. */
export const inert = (reason, value) => ({ is: 'inert', reason, value });

/** Setting it must list the scene's user as unchecked, for a reason that matches. */
export const unchecked = (reason, value) => ({ is: 'unchecked', reason, value });

/** One row for each of these fields. */
export const each = (fields, row) => Object.fromEntries(fields.split(' ').map((field) => [field, row]));
