"""Each exam's conversation between its nurse and the physicians. No report can import it."""
