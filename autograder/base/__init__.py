"""What every room needs: errors, files, words and the course's own materials."""
