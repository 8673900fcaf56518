"""A fitted additive model as a value: its inputs, terms and link, and the expressions that they come to."""
