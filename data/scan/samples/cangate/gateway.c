// Firmware of a CAN-to-Ethernet gateway: acceptance filters, routes and queues.

#include <stdbool.h>
#include <stdint.h>

#define CAN_BANKS 14u
#define NUM_ROUTES 8u
#define NO_MATCH 0xFFu

typedef enum { E_OK, E_NOT_OK } Status;
typedef struct {
  uint32_t Id;
  uint8_t Dlc, Data[8];
  bool Extended;
} CanFrame;
typedef struct {
  uint32_t Code, Mask;
  bool Extended;
  uint8_t Fifo;
} CanBank;
typedef struct {
  uint8_t Code[4], DontCare[4];
} CanAcceptance;
typedef struct {
  uint8_t Addr[6], Mask[6];
  uint16_t Type;
  bool Used;
} MacFilter;
typedef struct {
  uint8_t Net[4], Mask[4], Gateway[4];
  bool Up;
} IpRoute;

CanBank Can_Banks[CAN_BANKS];
uint16_t Can_ActiveBanks;
MacFilter Eth_Filters[4];
IpRoute Ip_Routes[NUM_ROUTES];
static CanFrame Can_Queue[2][16];
static uint8_t Can_Head[2], Can_Tail[2];
uint16_t Can_Overruns;
void Irq_Disable(void);
void Irq_Enable(void);
Status Eth_Send(const uint8_t* nextHop, const uint8_t* data, uint8_t len);

uint8_t Can_FindBank(const CanFrame* frame) {
  uint8_t result = NO_MATCH;
  for (uint8_t i = 0u; (i < CAN_BANKS) && (result == NO_MATCH); i++) {
    if (((Can_ActiveBanks >> i) & 1u) != 0u && Can_Banks[i].Extended == frame->Extended) {
      if ((frame->Id & Can_Banks[i].Mask) == (Can_Banks[i].Code & Can_Banks[i].Mask)) {
        result = i;
      }
    }
  }
  return result;
}

bool Can_Accepts(const CanAcceptance* acc, const CanFrame* frame) {
  uint8_t diff = (uint8_t)((acc->Code[0] ^ (frame->Id >> 3)) & ~acc->DontCare[0]);
  diff |= (uint8_t)((acc->Code[1] ^ (frame->Id << 5)) & ~acc->DontCare[1] & 0xE0u);
  diff |= (uint8_t)((acc->Code[2] ^ frame->Data[0]) & ~acc->DontCare[2]);
  diff |= (uint8_t)((acc->Code[3] ^ frame->Data[1]) & ~acc->DontCare[3]);
  return diff == 0u;
}

bool Can_AcceptsEither(const CanAcceptance pair[2], const CanFrame* frame) {
  return Can_Accepts(&pair[0], frame) || Can_Accepts(&pair[1], frame);
}

static bool Eth_FilterHit(const MacFilter* f, const uint8_t* dst, uint16_t type) {
  for (uint8_t i = 0u; i < 6u; i++) {
    if ((dst[i] & f->Mask[i]) != f->Addr[i]) {
      return false;
    }
  }
  return (f->Type == 0u) || (f->Type == type);
}

Status Eth_FindFilter(const uint8_t* frame, uint8_t* index) {
  uint16_t type = (uint16_t)(frame[12] << 8) | frame[13];
  for (uint8_t i = 0u; i < 4u; i++) {
    if (Eth_Filters[i].Used && Eth_FilterHit(&Eth_Filters[i], frame, type)) {
      *index = i;
      return E_OK;
    }
  }
  return E_NOT_OK;
}

static uint32_t Ip_ToWord(const uint8_t* a) {
  return ((uint32_t)a[0] << 24) | ((uint32_t)a[1] << 16) | ((uint32_t)a[2] << 8) | a[3];
}

uint8_t Ip_FindRoute(const uint8_t* dest) {
  uint8_t best = NO_MATCH;
  uint32_t bestMask = 0u;
  for (uint8_t i = 0u; i < NUM_ROUTES; i++) {
    uint32_t mask = Ip_ToWord(Ip_Routes[i].Mask);
    if (Ip_Routes[i].Up && (Ip_ToWord(dest) & mask) == Ip_ToWord(Ip_Routes[i].Net)) {
      if (mask >= bestMask) {
        bestMask = mask;
        best = i;
      }
    }
  }
  return best;
}

const uint8_t* Ip_GatewayFor(const uint8_t* dest) {
  Irq_Disable();
  uint8_t i = Ip_FindRoute(dest);
  Irq_Enable();
  return (i == NO_MATCH) ? 0 : Ip_Routes[i].Gateway;
}

// Blocks of 29-bit identifiers, as a trie in flash. Index 0 is the root, and so also "no child".
typedef struct {
  uint8_t Zero, One, Channel;
} IdNode;
extern const IdNode Can_IdTree[];

uint8_t Can_ChannelOfId(uint32_t id) {
  uint8_t node = 0u, channel = NO_MATCH;
  uint32_t probe = 1uL << 28;
  do {
    if (Can_IdTree[node].Channel != NO_MATCH) {
      channel = Can_IdTree[node].Channel;
    }
    node = ((id & probe) != 0u) ? Can_IdTree[node].One : Can_IdTree[node].Zero;
    probe >>= 1;
  } while (node != 0u);
  return channel;
}

void Can_RxIsr(const CanFrame* frame) {
  uint8_t bank = Can_FindBank(frame);
  if (bank == NO_MATCH) {
    return;
  }
  uint8_t fifo = Can_Banks[bank].Fifo, next = (Can_Head[fifo] + 1u) & 15u;
  if (next == Can_Tail[fifo]) {
    Can_Overruns++;
  } else {
    Can_Queue[fifo][Can_Head[fifo]] = *frame;
    Can_Head[fifo] = next;
  }
}

Status Gw_Tunnel(uint8_t fifo, const uint8_t* server) {
  uint8_t out[12];
  const uint8_t* hop = Ip_GatewayFor(server);
  if (hop == 0 || Can_Head[fifo] == Can_Tail[fifo]) {
    return E_NOT_OK;
  }
  const CanFrame* f = &Can_Queue[fifo][Can_Tail[fifo]];
  for (uint8_t i = 0u; i < 4u; i++) {
    out[i] = (uint8_t)(f->Id >> (8u * i));
  }
  for (uint8_t i = 0u; i < f->Dlc; i++) {
    out[4u + i] = f->Data[i];
  }
  Can_Tail[fifo] = (Can_Tail[fifo] + 1u) & 15u;
  return Eth_Send(hop, out, 4u + f->Dlc);
}

uint8_t Can_NextMailbox(const CanFrame* boxes, uint8_t pending) {
  uint8_t winner = NO_MATCH;
  uint32_t lowest = UINT32_MAX;
  for (uint8_t i = 0u; i < 8u; i++) {
    if ((pending & (1u << i)) != 0u && (boxes[i].Id & 0x1FFFFFFFu) < lowest) {
      lowest = boxes[i].Id & 0x1FFFFFFFu;
      winner = i;
    }
  }
  return winner;
}

Status Reg_WaitFor(volatile const uint32_t* reg, uint32_t mask, uint32_t value, uint16_t tries) {
  while (tries-- != 0u) {
    if ((*reg & mask) == value) {
      return E_OK;
    }
  }
  return E_NOT_OK;
}

typedef struct {
  volatile uint32_t* Reg;
  uint32_t Mask, Value;
} RegInit;

void Reg_Apply(const RegInit* r, uint8_t count) {
  for (; count != 0u; count--, r++) {
    *r->Reg = (*r->Reg & ~r->Mask) | (r->Value & r->Mask);
  }
}

uint32_t Can_GetSignal(const CanFrame* f, uint8_t start, uint8_t length) {
  uint32_t value = 0u;
  for (uint8_t bit = start; bit < start + length; bit++) {
    value = (value << 1) | ((f->Data[bit >> 3] >> (7u - (bit & 7u))) & 1u);
  }
  return value;
}
