"""Files that hold named arrays. Axes are in the order that the file's maker saw."""
