extern int opt __attribute__((weak));
void k(int*o){ *o = &opt ? opt : 7; }
