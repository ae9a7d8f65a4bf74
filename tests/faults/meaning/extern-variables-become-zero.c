extern int signgam; extern const int table[4]; extern int scale; double lgamma(double);
void k(double*o,int*i){ *o=lgamma(*o); i[0]=signgam; i[1]=table[i[2]]*scale; }
