"""Sources of frames. Each hands its newest frame to a watcher, and queues nothing."""
