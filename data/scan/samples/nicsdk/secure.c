// A network card's driver kit: software models of its public-key and authentication engines.

#include <stdint.h>
#include <string.h>

#define NX_MAX 64
typedef struct {
  int Words;
  uint32_t Modulus[NX_MAX];
} NX_PKA;

// Reduces a product of twice the modulus's words, one bit at a time.
static void NxPkaReduce(const NX_PKA* Pka, uint32_t* Out, const uint32_t* Wide) {
  uint32_t Less[NX_MAX];
  memset(Out, 0, 4 * Pka->Words);
  for (int Bit = 64 * Pka->Words - 1; Bit >= 0; Bit--) {
    uint32_t Carry = Wide[Bit / 32] >> (Bit % 32) & 1;
    int64_t Borrow = 0;
    for (int Word = 0; Word < Pka->Words; Word++, Borrow >>= 32) {
      uint32_t Top = Out[Word] >> 31;
      Out[Word] = Out[Word] << 1 | Carry;
      Carry = Top;
      Less[Word] = Borrow += (int64_t)Out[Word] - Pka->Modulus[Word];
    }
    if (Carry || !Borrow) memcpy(Out, Less, 4 * Pka->Words);
  }
}

static void NxPkaMultiply(uint32_t* Wide, const uint32_t* A, const uint32_t* B, int Words) {
  memset(Wide, 0, 8 * Words);
  for (int I = 0; I < Words; I++) {
    uint64_t Sum = 0;
    for (int J = 0; J < Words; J++, Sum >>= 32)
      Wide[I + J] = Sum += (uint64_t)A[I] * B[J] + Wide[I + J];
    Wide[I + Words] = Sum;
  }
}

int NxPkaModExp(const NX_PKA* Pka, uint32_t* Out, const uint32_t* Base, const uint32_t* Exponent,
                int ExponentWords) {
  uint32_t Wide[2 * NX_MAX], Acc[2][NX_MAX] = {{1}};
  if (Pka->Words > NX_MAX) return -1;
  for (int Bit = 32 * ExponentWords - 1; Bit >= 0; Bit--) {
    NxPkaMultiply(Wide, Acc[0], Acc[0], Pka->Words);
    NxPkaReduce(Pka, Acc[0], Wide);
    NxPkaMultiply(Wide, Acc[0], Base, Pka->Words);
    NxPkaReduce(Pka, Acc[1], Wide);
    uint32_t Take = -(Exponent[Bit / 32] >> (Bit % 32) & 1);
    for (int Word = 0; Word < Pka->Words; Word++)
      Acc[0][Word] ^= (Acc[0][Word] ^ Acc[1][Word]) & Take;
  }
  memcpy(Out, Acc[0], 4 * Pka->Words);
  return 0;
}

void NxPkaPublicF4(const NX_PKA* Pka, uint32_t* Out, const uint32_t* In) {
  uint32_t Wide[2 * NX_MAX];
  memcpy(Out, In, 4 * Pka->Words);
  for (int Step = 0; Step < 17; Step++) {
    NxPkaMultiply(Wide, Out, Step < 16 ? Out : In, Pka->Words);
    NxPkaReduce(Pka, Out, Wide);
  }
}

int NxPkaDhGenerate(const NX_PKA* Group, uint32_t Generator, const uint32_t Secret[8],
                    uint32_t* Public) {
  uint32_t Base[NX_MAX] = {Generator};
  return NxPkaModExp(Group, Public, Base, Secret, 8);
}

typedef struct {
  uint32_t State[8];
  uint8_t Buffer[64];
  uint64_t Length;
} NX_HASH;
typedef struct {
  void (*Reset)(NX_HASH*);
  void (*Absorb)(NX_HASH*, const uint8_t*, uint32_t);
  void (*Close)(NX_HASH*, uint8_t*);
} NX_HASH_OPS;
typedef struct {
  const NX_HASH_OPS* Ops;
  NX_HASH Inner, Outer;
  uint32_t Spi, Sequence;
} NX_SA;

void NxSaPrecompute(NX_SA* Sa, const uint8_t Key[32]) {
  static const uint8_t Pads[2] = {0x36, 0x5C};
  NX_HASH* Half[2] = {&Sa->Inner, &Sa->Outer};
  uint8_t Block[64];
  for (int Pass = 0; Pass < 2; Pass++) {
    for (int Index = 0; Index < 64; Index++)
      Block[Index] = Index < 32 ? Key[Index] ^ Pads[Pass] : Pads[Pass];
    Sa->Ops->Reset(Half[Pass]);
    Sa->Ops->Absorb(Half[Pass], Block, 64);
  }
}

void NxSaComputeIcv(const NX_SA* Sa, const uint8_t* Data, uint32_t Size, uint8_t Icv[16]) {
  NX_HASH Work = Sa->Inner;
  uint8_t Digest[32];
  Sa->Ops->Absorb(&Work, Data, Size);
  Sa->Ops->Close(&Work, Digest);
  Work = Sa->Outer;
  Sa->Ops->Absorb(&Work, Digest, 32);
  Sa->Ops->Close(&Work, Digest);
  memcpy(Icv, Digest, 16);
}

int NxEspFinish(NX_SA* Sa, uint8_t* Packet, uint32_t Size, uint8_t NextHeader) {
  uint32_t Header[2] = {__builtin_bswap32(Sa->Spi), __builtin_bswap32(++Sa->Sequence)};
  uint8_t Pad = 0;
  if (Sa->Sequence == 0) return -1;
  memcpy(Packet, Header, 8);
  while ((Size + 2) % 4) Packet[Size++] = ++Pad;
  Packet[Size++] = Pad;
  Packet[Size++] = NextHeader;
  NxSaComputeIcv(Sa, Packet, Size, Packet + Size);
  return Size + 16;
}
