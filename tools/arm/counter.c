/* A plugin for QEMU 7.2 that counts an aarch64 program's instructions. Whenever the program calls getppid(), the
 * total so far is appended to the file that INSTRUCTION_LOG names. The total is exact while only one thread runs.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Debian ships no qemu-plugin.h, so these are the few parts of it that are needed. */
typedef uint64_t plugin_id;
typedef struct qemu_plugin_tb block;
typedef void translation_hook(plugin_id, block *);
typedef void syscall_hook(plugin_id, unsigned cpu, int64_t number);
enum inline_operation { ADD_U64 };
void qemu_plugin_register_vcpu_tb_trans_cb(plugin_id, translation_hook *);
void qemu_plugin_register_vcpu_syscall_cb(plugin_id, syscall_hook *);
void qemu_plugin_register_vcpu_tb_exec_inline(block *, enum inline_operation, void *counter, uint64_t amount);
size_t qemu_plugin_tb_n_insns(const block *);

enum { AARCH64_GETPPID = 173 };

const int qemu_plugin_version = 1;
static uint64_t total;
static FILE *log_file;

static void count_each_run(plugin_id id, block *translated) {
    qemu_plugin_register_vcpu_tb_exec_inline(translated, ADD_U64, &total, qemu_plugin_tb_n_insns(translated));
}

static void log_on_request(plugin_id id, unsigned cpu, int64_t number) {
    if (number == AARCH64_GETPPID) {
        fprintf(log_file, "%" PRIu64 "\n", total);
        fflush(log_file);
    }
}

int qemu_plugin_install(plugin_id id, const void *qemu, int argc, char **argv) {
    const char *path = getenv("INSTRUCTION_LOG");
    if (!path || !(log_file = fopen(path, "w"))) {
        fputs("INSTRUCTION_LOG must name a file that can be written\n", stderr);
        return 1;
    }
    qemu_plugin_register_vcpu_tb_trans_cb(id, count_each_run);
    qemu_plugin_register_vcpu_syscall_cb(id, log_on_request);
    return 0;
}
