/** Runs `body` while a function of a module, such as one of `fs`, is wrapped. */
export async function replacing(module, name, wrapper, body) {
  const real = module[name];
  module[name] = (...args) => wrapper(real, ...args);
  try {
    return await body();
  } finally {
    module[name] = real;
  }
}
