"""What `import outfall` offers besides the three questions: plain loaders, and JSON Schemas."""
