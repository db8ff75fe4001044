"""Recognises the text in pictures and scanned pages."""
