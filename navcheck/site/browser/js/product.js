// The product's own reader: its hooks, and the selector for its furniture.

export const product = { notData: null, notLoading: null, hooks: {}, awaitedModule: null, fault: null };

export function callHook(name, ...given) {
  try {
    return product.hooks[name]?.(...given);
  } catch (error) {
    throw new Error(`the product's "${name}" script threw ${error}`, { cause: error });
  }
}

// The product's module is run apart from our script, so one that cannot be parsed never gets here.
export function useHooks(hooks) {
  Object.assign(product.hooks, hooks);
  product.awaitedModule = null;
  try {
    if (hooks.setup) callHook("setup");
  } catch (error) {
    product.fault = error;
  }
}

export function checkProduct() {
  if (product.awaitedModule) throw new Error(`the product's "${product.awaitedModule}" script is not valid JavaScript`);
  if (product.fault) throw product.fault;
}
