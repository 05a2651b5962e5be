"""What every part of the window is given: the services, the frame, the menus and the look."""
