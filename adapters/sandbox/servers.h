/* The sandbox's etcd and kube-apiserver, which no other user of the machine can use. */
#ifndef ADAPTERS_SANDBOX_SERVERS_H
#define ADAPTERS_SANDBOX_SERVERS_H

#include "sandbox/api.h"
#include "sandbox/cleanup.h"
#include "sandbox/process.h"

/* Start from {0}. */
typedef struct {
    char *etcd_program;
    char *apiserver_program;
    Process etcd;
    Process apiserver;
    Api *api;
} Servers;

/* Looks in KUBEBUILDER_ASSETS, then in PATH. The failure says how to get them. */
bool servers_find(Servers *servers, Failure *failure);
/* Returns once they are ready. Stop them after a failure too. */
bool servers_start(Servers *servers, const PrivateFolder *folder, Failure *failure);
/* False, with the end of its log, if one has died. */
bool servers_check(const Servers *servers, Failure *failure);
void servers_stop(Servers *servers);

/* A socket that listens on a free port of 127.0.0.1. -1 on failure. */
int listen_on_free_port(int *port, Failure *failure);
/* 32 random hexadecimal digits. */
char *random_token(void);

#endif
