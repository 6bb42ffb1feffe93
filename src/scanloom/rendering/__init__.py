"""The templates of all HTML and Markdown pages, and the functions that fill them."""
