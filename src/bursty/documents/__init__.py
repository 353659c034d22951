"""Bag-of-words models: the multinomial, the DCM and its family."""
