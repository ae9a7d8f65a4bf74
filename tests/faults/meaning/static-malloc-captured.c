static void *malloc(unsigned long n){static char a[64];return a+n;} char*strdup(const char*); void k(char**o){o[0]=malloc(1); o[1]=strdup(o[2]);}
