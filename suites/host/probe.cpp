// Built once for each probe in the catalogue.
#include "fixtures/host_test.h"

int main(int argc, char** argv) { return pmucheck::run_probe_test(PROBE_ID, argc, argv); }
