// The bundler gives a spec as its text.

declare module "*.pml" {
  const text: string;
  export default text;
}

declare module "*.rml" {
  const text: string;
  export default text;
}
