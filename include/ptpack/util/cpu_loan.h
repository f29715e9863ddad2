/*
 * Processes that wait for another lend it their CPUs. Launchers bind each rank to a core, so the
 * one that unpacks would otherwise work alone while the rest idle. A loan holds between processes
 * of one user on one host that give the same name, and lasts until either side drops it or dies.
 * It only saves time, so what cannot be arranged is done without.
 */
#pragma once

struct pt_cpu_loan;

/* Offers this thread's CPUs to whoever borrows under that name, now or later. May give NULL. */
struct pt_cpu_loan *pt_cpus_lend(const char *name);
/* Binds all our threads to our own CPUs and the lenders', as those come and go. May give NULL. */
struct pt_cpu_loan *pt_cpus_borrow(const char *name);
/* A borrower has its own binding again afterwards. */
void pt_cpu_loan_drop(struct pt_cpu_loan **loan);
