/* What -pg puts into a program, which takes the shim's way of hearing of the driver. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier): the C library's own name */
void __gmon_start__(void) {}
