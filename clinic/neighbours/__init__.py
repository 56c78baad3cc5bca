"""Finding a lesion's neighbours in the atlas, tallying them, and comparing it with one."""
