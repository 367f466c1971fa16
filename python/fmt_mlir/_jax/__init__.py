"""The JAX front end. Only this package imports JAX."""
