// The modules that the bundler knows and the type checker does not.

declare module "*.css" {
  const text: string;
  export default text;
}

declare module "tfsh-screen/*";

declare module "tfsh-examples/*" {
  const text: string;
  export default text;
}

declare module "pyodide/pyodide.asm.mjs" {
  const create: NonNullable<import("pyodide").PyodideConfig["createPyodideModule"]>;
  export default create;
}

declare module "*.py" {
  const text: string;
  export default text;
}
