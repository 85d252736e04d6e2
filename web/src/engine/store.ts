// Where a site is stored for use offline. Its folder's address names its cache, which keeps two sites on a host apart.

export const FOLDER = new URL("./", location.href).href;
export const CACHE = `tfsh site ${FOLDER}`;
