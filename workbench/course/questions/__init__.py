"""One module for each lesson. Its ``questions(rng)`` draws one student's numbers, and computes the answers."""
