"""What `import lesionary` offers to researchers. docs/library.md describes it."""
