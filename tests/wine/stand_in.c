/* A stand-in for dxc, on Windows and on Linux. A word in the shader sets off each bug. Any other shader goes to the
 * program that GOOD_COMPILER names. With NEEDS_DLL it imports from a library that does not exist, and with
 * NO_SPIRV it is like the dxc of the Windows SDK. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char shader[1 << 20];
static int *volatile nowhere;

static const char ASSERTION[] = "Error: assert(isPlain)\nFile:\n%s(7)\nFunc:\t%s\n";

#ifdef _WIN32
#include <windows.h>

static LONG WINAPI last_words(EXCEPTION_POINTERS *exception) {
  int is_assertion = exception->ExceptionRecord->ExceptionCode == 0xE0000001;
  fprintf(stderr, "Internal compiler error: %s\n", is_assertion ? "LLVM Assert" : "access violation");
  fflush(stderr);
  return EXCEPTION_CONTINUE_SEARCH;
}

/* As in DXC, only a debugger hears which one it is. */
static void fail_assertion(void) {
  char text[200];
  snprintf(text, sizeof text, ASSERTION, "D:\\src\\Lower.cpp", "clang::Lowering::lowerLoop");
  OutputDebugStringA(text);
  RaiseException(0xE0000001, 0, 0, NULL);
}

static int run(wchar_t *line) {
  STARTUPINFOW start = {.cb = sizeof start};
  PROCESS_INFORMATION child;
  DWORD status = 127;
  if (CreateProcessW(NULL, line, NULL, NULL, TRUE, 0, NULL, NULL, &start, &child)) {
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &status);
  }
  return (int)status;
}
#else
#include <unistd.h>

static void fail_assertion(void) {
  fprintf(stderr, ASSERTION, "/src/Lower.cpp", "lowerLoop");
  __builtin_trap();
}
#endif

static void lower_switch(void) { *nowhere = 1; }
static void lower_group_memory(void) { *nowhere = 2; }

static void misbehave(FILE *file) {
  if (!file || !fread(shader, 1, sizeof shader - 1, file)) return;
  if (strstr(shader, "while")) fail_assertion();
  if (strstr(shader, "switch")) lower_switch();
  if (strstr(shader, "groupshared")) lower_group_memory();
}

#ifdef _WIN32
__declspec(dllimport) void absent(void);

int wmain(int count, wchar_t **words) {
  static wchar_t line[1 << 15];
#ifdef NEEDS_DLL
  absent();
#endif
#ifdef NO_SPIRV
  fputs("dxc failed : SPIR-V CodeGen not available. Please recompile with -DENABLE_SPIRV_CODEGEN=ON.\n", stderr);
  return 1;
#endif
  SetUnhandledExceptionFilter(last_words);
  for (int at = 1; at < count; at++) {
    if (!wcscmp(words[at], L"--version")) return puts("stand-in 1.0") < 0;
    if (!wcscmp(words[at], L"--sleep")) Sleep(INFINITE);
    while (!wcscmp(words[at], L"--eat")) {
      memset(malloc(8 << 20), 1, 8 << 20);
      Sleep(10);
    }
    if (wcsstr(words[at], L".hlsl")) misbehave(_wfopen(words[at], L"rb"));
  }
  if (strstr(shader, "impatient")) return (int)STATUS_CONTROL_C_EXIT;
  if (strstr(shader, "endless") || strstr(shader, "greedy")) {
    swprintf(line, ARRAYSIZE(line), L"\"%ls\" %ls", words[0], strstr(shader, "greedy") ? L"--eat" : L"--sleep");
  } else {
    const wchar_t *given = GetCommandLineW();
    const wchar_t *rest = *given == L'"' ? wcschr(given + 1, L'"') + 1 : wcschr(given, L' ');
    swprintf(line, ARRAYSIZE(line), L"\"%ls\" compile %ls", _wgetenv(L"GOOD_COMPILER"), rest);
  }
  return run(line);
}
#else
int main(int count, char **words) {
  char *line[count + 2];
  line[0] = getenv("GOOD_COMPILER");
  line[1] = "compile";
  for (int at = 1; at < count; at++) {
    if (!strcmp(words[at], "--version")) return puts("stand-in 1.0") < 0;
    if (strstr(words[at], ".hlsl")) misbehave(fopen(words[at], "rb"));
    line[at + 1] = words[at];
  }
  line[count + 1] = NULL;
  execv(line[0], line);
  return 127;
}
#endif
