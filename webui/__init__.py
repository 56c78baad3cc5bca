"""Flask routes, templates, styles and scripts of the touchscreen."""
