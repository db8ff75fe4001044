"""OCR, the slow reader of pictures and scanned pages. Its row is in formats/table.py."""
