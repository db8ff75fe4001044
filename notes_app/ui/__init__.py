"""The window. It draws events and holds no logic, and its Tk thread touches no database and no file."""
