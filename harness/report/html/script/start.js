// Comes last, when every part has been added.

shell.start();
