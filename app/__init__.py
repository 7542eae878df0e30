"""The command line, the window, and what turns results into pictures and sound."""
