#include "fixtures/host_test.h"

int main(int argc, char** argv) { return pmucheck::run_verdict_test(argc, argv); }
