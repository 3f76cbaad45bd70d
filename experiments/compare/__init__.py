"""Many runs on the same splits, and what their differences allow one to say."""
