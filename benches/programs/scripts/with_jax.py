import jax
import jax.numpy as jnp

assert jax.default_backend() == "gpu"
x = jnp.arange(64.0).reshape(8, 8)
print(jax.jit(lambda x: jnp.tanh(x / 64).sum(axis=0))(x).tolist())
