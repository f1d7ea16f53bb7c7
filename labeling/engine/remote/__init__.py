"""Asking the outside services that an operator turned on."""
