int ready; static void init(void){ready=1;} __attribute__((used,section(".init_array"))) static void(*p)(void)=init; void k(int*o){*o=ready;}
