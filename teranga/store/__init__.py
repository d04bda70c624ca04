"""What is kept: the SQL record, the threads, and the mailboxes in Redis."""
