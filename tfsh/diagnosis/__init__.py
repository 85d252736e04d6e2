"""What both front ends do with a diagnostic: point it at the program's operands, and apply its suggestion."""
