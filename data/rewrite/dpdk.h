/* Digests and ciphers from a crypto device, through DPDK 22.11 or later. Build with
 * `pkg-config --cflags --libs libdpdk`.
 *
 * The first call after rte_eal_init takes the first device that the program has not configured
 * itself. Each call submits one operation and waits for it. Where there is no device, or it lacks
 * the algorithm, or the data does not fit an mbuf, a call returns 0 and the original code runs. */

#ifndef OFFRAMP_DPDK_H
#define OFFRAMP_DPDK_H

#include <rte_cryptodev.h>
#include <rte_mbuf.h>
#include <rte_spinlock.h>
#include <string.h>

#include "cipher.h"

#define OFFRAMP_LONGEST 16384
#define OFFRAMP_IV_OFFSET (sizeof(struct rte_crypto_op) + sizeof(struct rte_crypto_sym_op))

/* What a session was made for. Sessions are slow to make, so the last one is kept. */
struct offramp_session_key {
  struct rte_crypto_sym_xform xform;
  offramp_u8 key[128];
};

struct offramp_device {
  rte_spinlock_t lock;
  int tried, ready;
  uint8_t id;
  struct rte_mempool* sessions;
  struct rte_crypto_op* op;
  struct rte_mbuf* mbuf;
  void* session;
  struct offramp_session_key current;
};

/* Weak, so that all the files of a program share one. */
__attribute__((weak)) struct offramp_device offramp_device;

OFFRAMP_INLINE int offramp_open_device(struct offramp_device* device) {
  struct rte_cryptodev_config config;
  struct rte_cryptodev_qp_conf queue;
  struct rte_mempool *mbufs, *ops;
  while (rte_cryptodev_queue_pair_count(device->id) != 0) {
    if (++device->id == rte_cryptodev_count()) return 0;
  }
/* DPDK 22.11 calls this function experimental, and has no other for the purpose. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  device->sessions = rte_cryptodev_sym_session_pool_create(
      "offramp_sessions", 2, rte_cryptodev_sym_get_private_session_size(device->id), 0, 0,
      SOCKET_ID_ANY);
#pragma GCC diagnostic pop
  mbufs = rte_pktmbuf_pool_create("offramp_mbufs", 1, 0, 0,
                                  RTE_PKTMBUF_HEADROOM + OFFRAMP_LONGEST + 64, SOCKET_ID_ANY);
  ops = rte_crypto_op_pool_create("offramp_ops", RTE_CRYPTO_OP_TYPE_SYMMETRIC, 1, 0, 16,
                                  SOCKET_ID_ANY);
  if (!device->sessions || !mbufs || !ops) return 0;
  device->mbuf = rte_pktmbuf_alloc(mbufs);
  device->op = rte_crypto_op_alloc(ops, RTE_CRYPTO_OP_TYPE_SYMMETRIC);

  memset(&config, 0, sizeof config);
  config.socket_id = SOCKET_ID_ANY;
  config.nb_queue_pairs = 1;
  memset(&queue, 0, sizeof queue);
  queue.nb_descriptors = 128;
  queue.mp_session = device->sessions;
  return device->mbuf && device->op && rte_cryptodev_configure(device->id, &config) == 0 &&
         rte_cryptodev_queue_pair_setup(device->id, 0, &queue, SOCKET_ID_ANY) == 0 &&
         rte_cryptodev_start(device->id) == 0;
}

OFFRAMP_INLINE int offramp_supports(uint8_t id, const struct rte_crypto_sym_xform* xform) {
  const struct rte_cryptodev_symmetric_capability* able;
  struct rte_cryptodev_sym_capability_idx wanted;
  const int ciphers = xform->type == RTE_CRYPTO_SYM_XFORM_CIPHER;
  wanted.type = xform->type;
  if (ciphers) wanted.algo.cipher = xform->cipher.algo;
  if (!ciphers) wanted.algo.auth = xform->auth.algo;
  able = rte_cryptodev_sym_capability_get(id, &wanted);
  if (!able) return 0;
  return 0 == (ciphers ? rte_cryptodev_sym_capability_check_cipher(able, xform->cipher.key.length,
                                                                   xform->cipher.iv.length)
                       : rte_cryptodev_sym_capability_check_auth(able, xform->auth.key.length,
                                                                 xform->auth.digest_length, 0));
}

OFFRAMP_INLINE void* offramp_session(struct offramp_device* device,
                                     const struct offramp_session_key* wanted) {
  struct rte_crypto_sym_xform xform = wanted->xform;
  if (memcmp(&device->current, wanted, sizeof *wanted) == 0) return device->session;
  if (device->session) rte_cryptodev_sym_session_free(device->id, device->session);
  memcpy(&device->current, wanted, sizeof *wanted);
  if (xform.type == RTE_CRYPTO_SYM_XFORM_CIPHER) xform.cipher.key.data = device->current.key;
  if (xform.type == RTE_CRYPTO_SYM_XFORM_AUTH) xform.auth.key.data = device->current.key;
  device->session = offramp_supports(device->id, &xform)
                        ? rte_cryptodev_sym_session_create(device->id, &xform, device->sessions)
                        : NULL;
  return device->session;
}

/* A cipher works in place in the mbuf, and a digest goes after the data. */
OFFRAMP_INLINE int offramp_submit(struct offramp_device* device, const offramp_u8* iv,
                                  const void* in, offramp_size size, void* out,
                                  offramp_size out_size) {
  struct rte_crypto_op* op = device->op;
  const offramp_size out_offset = iv ? 0 : size;
  offramp_u8* bytes;
  rte_pktmbuf_reset(device->mbuf);
  bytes = (offramp_u8*)rte_pktmbuf_append(device->mbuf, (uint16_t)(out_offset + out_size));
  memcpy(bytes, in, size);

  memset(op->sym, 0, sizeof *op->sym);
  op->status = RTE_CRYPTO_OP_STATUS_NOT_PROCESSED;
  rte_crypto_op_attach_sym_session(op, device->session);
  op->sym->m_src = device->mbuf;
  if (iv) {
    memcpy(rte_crypto_op_ctod_offset(op, offramp_u8*, OFFRAMP_IV_OFFSET), iv, 16);
    op->sym->cipher.data.length = (uint32_t)size;
  } else {
    op->sym->auth.data.length = (uint32_t)size;
    op->sym->auth.digest.data = bytes + size;
    op->sym->auth.digest.phys_addr = rte_pktmbuf_iova_offset(device->mbuf, size);
  }
  if (rte_cryptodev_enqueue_burst(device->id, 0, &op, 1) != 1) return 0;
  while (rte_cryptodev_dequeue_burst(device->id, 0, &op, 1) == 0) rte_pause();
  if (op->status != RTE_CRYPTO_OP_STATUS_SUCCESS) return 0;
  memcpy(out, bytes + out_offset, out_size);
  return 1;
}

OFFRAMP_INLINE int offramp_run(struct offramp_session_key* wanted, const offramp_u8* iv,
                               const void* in, offramp_size size, void* out,
                               offramp_size out_size) {
  struct offramp_device* device = &offramp_device;
  int done = 0;
  if (size <= OFFRAMP_LONGEST && rte_cryptodev_count() > 0) {
    rte_spinlock_lock(&device->lock);
    if (!device->tried) device->ready = offramp_open_device(device);
    device->tried = 1;
    done = device->ready && offramp_session(device, wanted) &&
           offramp_submit(device, iv, in, size, out, out_size);
    rte_spinlock_unlock(&device->lock);
  }
  offramp_wipe(wanted->key, sizeof wanted->key);
  return done;
}

OFFRAMP_INLINE int offramp_hmac(enum rte_crypto_auth_algorithm algorithm, const void* key,
                                offramp_size key_size, const void* data, offramp_size size,
                                void* tag, offramp_size tag_size) {
  struct offramp_session_key wanted;
  memset(&wanted, 0, sizeof wanted);
  offramp_copy_words(wanted.key, key, key_size, 1);
  wanted.xform.type = RTE_CRYPTO_SYM_XFORM_AUTH;
  wanted.xform.auth.op = RTE_CRYPTO_AUTH_OP_GENERATE;
  wanted.xform.auth.algo = algorithm;
  wanted.xform.auth.key.length = (uint16_t)key_size;
  wanted.xform.auth.digest_length = (uint16_t)tag_size;
  return offramp_run(&wanted, NULL, data, size, tag, tag_size);
}

OFFRAMP_INLINE int offramp_digest(enum rte_crypto_auth_algorithm algorithm, const void* data,
                                  offramp_size size, void* digest, offramp_size digest_size) {
  return offramp_hmac(algorithm, NULL, 0, data, size, digest, digest_size);
}

/* The name is as "AES-128-CBC" or "DES-EDE3-CBC". One block of ECB is CBC under an IV of zeros,
 * which more devices have. */
OFFRAMP_INLINE int offramp_run_cipher(const struct offramp_cipher* cipher, const offramp_u8* key,
                                      const offramp_u8* iv, const void* in, void* out,
                                      offramp_size size) {
  const int is_aes = cipher->name[0] == 'A';
  const int is_ecb = cipher->iv_size == 0 && size > (is_aes ? 16u : 8u);
  const int is_ctr = strstr(cipher->name, "CTR") != NULL;
  struct offramp_session_key wanted;
  struct rte_crypto_cipher_xform* xform = &wanted.xform.cipher;
  /* Devices differ in how far their counter carries beyond its last 32 bits. */
  if (is_ctr && iv[12] == 0xff && iv[13] == 0xff) return 0;
  memset(&wanted, 0, sizeof wanted);
  wanted.xform.type = RTE_CRYPTO_SYM_XFORM_CIPHER;
  xform->op = cipher->encrypts ? RTE_CRYPTO_CIPHER_OP_ENCRYPT : RTE_CRYPTO_CIPHER_OP_DECRYPT;
  xform->algo = !is_aes  ? (is_ecb ? RTE_CRYPTO_CIPHER_3DES_ECB : RTE_CRYPTO_CIPHER_3DES_CBC)
                : is_ecb ? RTE_CRYPTO_CIPHER_AES_ECB
                : is_ctr ? RTE_CRYPTO_CIPHER_AES_CTR
                         : RTE_CRYPTO_CIPHER_AES_CBC;
  xform->key.length = (uint16_t)(is_aes ? cipher->key_size : 24);
  xform->iv.offset = OFFRAMP_IV_OFFSET;
  xform->iv.length = is_ecb ? 0 : is_aes ? 16 : 8;
  memcpy(wanted.key, key, xform->key.length);
  return offramp_run(&wanted, iv, in, size, out, size);
}

#endif
