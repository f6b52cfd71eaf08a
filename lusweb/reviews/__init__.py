"""What physicians answer and sign, and what they tell the nurse."""
