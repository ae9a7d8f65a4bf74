#include <stdatomic.h>
void k(_Atomic int*lock,int*data){ while(atomic_exchange_explicit(lock,1,memory_order_acquire)); ++*data; atomic_exchange_explicit(lock,0,memory_order_release); }
