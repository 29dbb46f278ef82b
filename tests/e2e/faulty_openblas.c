// Stands in for OpenBLAS, and misbehaves as the variable FAULT says.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int fault_is(const char* name) { return strcmp(getenv("FAULT"), name) == 0; }

__attribute__((constructor)) static void on_load(void) {
  if (fault_is("abort-on-load")) abort();
}

char* openblas_get_config(void) { return "OpenBLAS 9.9.9"; }
char* openblas_get_corename(void) { return "Faulty"; }
void openblas_set_num_threads(int count) { (void)count; }
int openblas_get_num_threads(void) { return fault_is("openmp") ? 2 : 1; }

// An OpenMP runtime that gives one thread, however many are asked for, and notes the request.
int omp_get_thread_num(void) { return 0; }
int omp_get_num_threads(void) { return 1; }
void GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned flags) {
  FILE* log = fopen(getenv("OPENMP_LOG"), "a");
  fprintf(log, "%u\n", threads);
  fclose(log);
  body(data);
}

void cblas_sgemm(int order, int transa, int transb, int m, int n, int k, float alpha,
                 const float* a, int lda, const float* b, int ldb, float beta, float* c, int ldc) {
  printf("noise without a newline");
  fflush(stdout);
  if (fault_is("hang")) pause();
  if (fault_is("abort")) {
    fputs("out of luck\n", stderr);
    abort();
  }
  // Half a second at 256x256x256.
  if (fault_is("slow")) usleep(m * n * k / 32);
  for (int row = 0; row < m; ++row) {
    memset(c + row * ldc, 0, n * sizeof(float));
    for (int term = 0; term < k; ++term) {
      for (int at = 0; at < n; ++at) c[row * ldc + at] += a[row * lda + term] * b[term * ldb + at];
    }
  }
  if (fault_is("wrong")) c[m * n - 1] += 1;
  if (fault_is("nan")) c[m * n - 1] = NAN;
}
