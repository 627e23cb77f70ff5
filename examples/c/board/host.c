// A desktop as a board. Its wire is a UDP port on loopback, and it answers whoever wrote last.

#define _POSIX_C_SOURCE 200809L

#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <time.h>

#include "board.h"

static int wire;
static struct sockaddr_in peer;

void board_start(int argc, char **argv) {
    char *end = NULL;
    const long port = argc == 2 ? strtol(argv[1], &end, 10) : -1;
    if (port < 0 || port > UINT16_MAX || end == argv[1] || *end != '\0') {
        fprintf(stderr, "usage: %s PORT\n", argv[0]);
        exit(2);
    }
    struct sockaddr_in own = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
    socklen_t len = sizeof own;
    own.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    wire = socket(AF_INET, SOCK_DGRAM, 0);
    if (bind(wire, (struct sockaddr *)&own, len) ||
        getsockname(wire, (struct sockaddr *)&own, &len)) {
        perror("cannot listen on that port");
        exit(1);
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("listening on udp://127.0.0.1:%d\n", ntohs(own.sin_port));
}

uint64_t board_now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

uint32_t board_random(void) {
    uint32_t number;
    if (getentropy(&number, sizeof number)) {
        perror("cannot get a random number");
        exit(1);
    }
    return number;
}

void board_sleep(void) { poll(&(struct pollfd){.fd = wire, .events = POLLIN}, 1, 1); }

size_t board_read(uint8_t *bytes, size_t capacity) {
    socklen_t peer_len = sizeof peer;
    board_sleep();
    const ssize_t len =
        recvfrom(wire, bytes, capacity, MSG_DONTWAIT, (struct sockaddr *)&peer, &peer_len);
    return len > 0 ? (size_t)len : 0;
}

void board_write(const uint8_t *bytes, size_t len) {
    if (peer.sin_port != 0) sendto(wire, bytes, len, 0, (struct sockaddr *)&peer, sizeof peer);
}

void board_print(const char *text) { fputs(text, stdout); }
