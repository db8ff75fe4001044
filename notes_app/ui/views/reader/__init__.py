"""The reader in the right pane: a note or an attachment, rendered, as its source or as a picture."""
