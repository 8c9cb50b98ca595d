"""What the Python tests share. docs/development.md says what each module is for."""
