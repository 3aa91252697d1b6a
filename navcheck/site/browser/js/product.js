// The product's own reader: its hooks, and the selector for its furniture.

export const product = { notData: null, notLoading: null, hooks: {}, promised: [], fault: null };

export function callHook(name, ...given) {
  try {
    return product.hooks[name]?.(...given);
  } catch (error) {
    throw new Error(`the product's "${name}" script threw ${error}`, { cause: error });
  }
}

// Each of the product's scripts is run apart from ours, so one that cannot be parsed never gets here.
export function useHooks(script, hooks) {
  Object.assign(product.hooks, hooks);
  product.promised = product.promised.filter((name) => name !== script);
  try {
    if (hooks.setup) callHook("setup");
  } catch (error) {
    product.fault = error;
  }
}

export function checkProduct() {
  if (product.promised.length) throw new Error(`the product's "${product.promised[0]}" script is not valid JavaScript`);
  if (product.fault) throw product.fault;
}
