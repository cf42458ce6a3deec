"""What whoever runs a server needs: health, metrics, logs and a gentle stop."""
