// A network card's driver kit: software models of its route, filter and parser engines.

#include <stddef.h>
#include <stdint.h>

typedef uint8_t UINT8;
typedef uint16_t UINT16;
typedef uint32_t UINT32;
typedef uint64_t UINT64;
typedef enum { NX_OK, NX_E_PARAM, NX_E_NOT_FOUND, NX_E_FULL } NX_STATUS;

#define NX_POINTER 0x80000000u
#define NX_DEPTH 512
#define NX_WORDS 5

typedef struct {
  UINT32 Hop;
  UINT8 Length;
} NX_SLOT;
typedef struct _NX_STRIDE {
  NX_SLOT Slot[16];
  struct _NX_STRIDE* Down[16];
} NX_STRIDE;
// Markers too carry the hop of the best prefix above them.
typedef struct _NX_PREFIX {
  struct _NX_PREFIX* Chain;
  UINT64 Bits;
  UINT32 Hop;
} NX_PREFIX;
typedef struct {
  UINT32 X[NX_WORDS], Y[NX_WORDS], Action;
} NX_TCAM_ROW;
typedef struct {
  UINT32 Net, Mask, Hop;
} NX_OVERFLOW;
typedef struct {
  UINT32 *Level16, *Level24, *Level32;
  NX_STRIDE* Vrf[16];
  NX_PREFIX* ByLength[65][256];
  NX_OVERFLOW Overflow[32];
  UINT32 OverflowCount;
  NX_TCAM_ROW Tcam[NX_DEPTH];
  UINT32 Valid[NX_DEPTH / 32];
  UINT64 Hits[NX_DEPTH];
} NX_UNIT;

void NxLock(NX_UNIT* Unit);
void NxUnlock(NX_UNIT* Unit);
void NxTrace(const char* Format, ...);
UINT8 NxBucket(UINT64 Bits);

UINT32 NxL3Walk(const NX_UNIT* Unit, UINT32 Ip) {
  UINT32 Entry = Unit->Level16[Ip >> 16];
  if (!(Entry & NX_POINTER)) return Entry;
  Entry = Unit->Level24[(Entry & ~NX_POINTER) + ((Ip >> 8) & 0xFF)];
  if (!(Entry & NX_POINTER)) return Entry;
  return Unit->Level32[(Entry & ~NX_POINTER) + (Ip & 0xFF)];
}

// The overflow table is kept with its longest masks first.
UINT32 NxL3SearchOverflow(const NX_UNIT* Unit, UINT32 Ip) {
  for (UINT32 Index = 0; Index < Unit->OverflowCount; Index++) {
    if ((Ip & Unit->Overflow[Index].Mask) == Unit->Overflow[Index].Net)
      return Unit->Overflow[Index].Hop;
  }
  return 0;
}

NX_STATUS NxL3RouteFind(NX_UNIT* Unit, UINT32 Ip, UINT32* Hop) {
  if (Unit == NULL || Hop == NULL) return NX_E_PARAM;
  NxLock(Unit);
  *Hop = NxL3SearchOverflow(Unit, Ip);
  if (*Hop == 0) *Hop = NxL3Walk(Unit, Ip);
  NxUnlock(Unit);
  return *Hop ? NX_OK : NX_E_NOT_FOUND;
}

NX_STATUS NxVrfRouteFind(const NX_UNIT* Unit, UINT8 Vrf, UINT32 Ip, NX_SLOT* Result) {
  NX_STATUS Status = NX_E_NOT_FOUND;
  if (Vrf >= 16) return NX_E_PARAM;
  for (const NX_STRIDE* Node = Unit->Vrf[Vrf]; Node != NULL; Ip <<= 4) {
    if (Node->Slot[Ip >> 28].Hop != 0) {
      *Result = Node->Slot[Ip >> 28];
      Status = NX_OK;
    }
    Node = Node->Down[Ip >> 28];
  }
  return Status;
}

static const NX_PREFIX* NxChainFind(const NX_PREFIX* Entry, UINT64 Bits) {
  while (Entry != NULL && Entry->Bits != Bits) Entry = Entry->Chain;
  return Entry;
}

UINT32 NxV6SearchLengths(const NX_UNIT* Unit, UINT64 Upper) {
  UINT32 Hop = 0;
  int Short = 1, Long = 64;
  while (Short <= Long) {
    int Length = (Short + Long) / 2;
    UINT64 Bits = Upper >> (64 - Length);
    const NX_PREFIX* Entry = NxChainFind(Unit->ByLength[Length][NxBucket(Bits)], Bits);
    if (Entry != NULL) {
      Hop = Entry->Hop;
      Short = Length + 1;
    } else {
      Long = Length - 1;
    }
  }
  return Hop;
}

UINT32 NxV6ProbePresent(const NX_UNIT* Unit, UINT64 Upper, UINT64 LengthsInUse) {
  while (LengthsInUse != 0) {
    int Spare = __builtin_clzll(LengthsInUse);
    UINT64 Bits = Upper >> Spare;
    for (const NX_PREFIX* Entry = Unit->ByLength[64 - Spare][NxBucket(Bits)]; Entry;
         Entry = Entry->Chain) {
      if (Entry->Bits == Bits) return Entry->Hop;
    }
    LengthsInUse ^= 1ull << (63 - Spare);
  }
  return 0;
}

void NxV6RouteFindMany(NX_UNIT* Unit, const UINT64* Upper, UINT32* Hops, UINT32 Count) {
  NxLock(Unit);
  while (Count--) *Hops++ = NxV6SearchLengths(Unit, *Upper++);
  NxUnlock(Unit);
}

// A bit of X forbids a one in the key, and a bit of Y a zero.
static int NxRowHit(const NX_TCAM_ROW* Row, const UINT32* Key) {
  for (int Word = 0; Word < NX_WORDS; Word++) {
    if ((Key[Word] & Row->X[Word]) | (~Key[Word] & Row->Y[Word])) return 0;
  }
  return 1;
}

int NxTcamSearch(const NX_UNIT* Unit, const UINT32* Key, int From, int To) {
  for (int Row = From; Row < To; Row++) {
    if ((Unit->Valid[Row / 32] >> (Row % 32) & 1) && NxRowHit(&Unit->Tcam[Row], Key)) return Row;
  }
  return -1;
}

NX_STATUS NxTcamLookup(NX_UNIT* Unit, const UINT32* Key, UINT32* Action) {
  if (Key == NULL) return NX_E_PARAM;
  NxLock(Unit);
  int Row = NxTcamSearch(Unit, Key, 0, NX_DEPTH);
  if (Row >= 0) {
    Unit->Hits[Row]++;
    *Action = Unit->Tcam[Row].Action;
  }
  NxUnlock(Unit);
  return Row < 0 ? NX_E_NOT_FOUND : NX_OK;
}

void NxTcamEncode(NX_TCAM_ROW* Row, const UINT32* Value, const UINT32* Mask) {
  for (int Word = 0; Word < NX_WORDS; Word++) {
    Row->X[Word] = ~Value[Word] & Mask[Word];
    Row->Y[Word] = Value[Word] & Mask[Word];
  }
}

NX_STATUS NxTcamReserve(NX_UNIT* Unit, int Count, int* First) {
  for (int Row = 0, Run = 0; Row < NX_DEPTH; Row++) {
    Run = (Unit->Valid[Row / 32] & (1u << (Row % 32))) ? 0 : Run + 1;
    if (Run == Count) {
      *First = Row - Count + 1;
      return NX_OK;
    }
  }
  return NX_E_FULL;
}

void NxTcamDump(const NX_UNIT* Unit) {
  for (int Row = 0; Row < NX_DEPTH; Row++) {
    if (!(Unit->Valid[Row / 32] >> (Row % 32) & 1)) continue;
    for (int Word = 0; Word < NX_WORDS; Word++)
      NxTrace("%08x/%08x ", Unit->Tcam[Row].Y[Word],
              Unit->Tcam[Row].X[Word] | Unit->Tcam[Row].Y[Word]);
  }
}

typedef struct {
  UINT32 SrcIp, DstIp;
  UINT16 SrcPort, DstPort, Vlan;
  UINT8 Protocol;
} NX_TUPLE;
typedef struct _NX_NTUPLE {
  struct _NX_NTUPLE* Flink;
  NX_TUPLE Spec, Mask;
  UINT16 Queue, Priority;
} NX_NTUPLE;
#define NX_DIFFERS(Field) ((Tuple->Field ^ Filter->Spec.Field) & Filter->Mask.Field)

UINT16 NxSteer(const NX_NTUPLE* Head, const NX_TUPLE* Tuple, UINT16 Queue) {
  int Best = -1;
  for (const NX_NTUPLE* Filter = Head->Flink; Filter != Head; Filter = Filter->Flink) {
    if (NX_DIFFERS(SrcIp) || NX_DIFFERS(DstIp) || NX_DIFFERS(SrcPort) || NX_DIFFERS(DstPort) ||
        NX_DIFFERS(Vlan) || NX_DIFFERS(Protocol))
      continue;
    if (Filter->Priority > Best) {
      Best = Filter->Priority;
      Queue = Filter->Queue;
    }
  }
  return Queue;
}

typedef struct {
  UINT8 Field;
  UINT32 Data, Mask;
} NX_QUALIFIER;
typedef struct {
  UINT32 Count, Meter;
  NX_QUALIFIER Qualifier[6];
} NX_FIELD_ENTRY;

static UINT32 NxFieldGet(const NX_TUPLE* Tuple, UINT8 Field) {
  switch (Field) {
    case 0:
      return Tuple->SrcIp;
    case 1:
      return Tuple->DstIp;
    case 2:
      return Tuple->DstPort;
    case 3:
      return Tuple->Vlan;
    default:
      return Tuple->Protocol;
  }
}

static int NxQualifies(const NX_FIELD_ENTRY* Entry, const NX_TUPLE* Tuple) {
  for (UINT32 Index = 0; Index < Entry->Count; Index++) {
    const NX_QUALIFIER* Q = &Entry->Qualifier[Index];
    if ((NxFieldGet(Tuple, Q->Field) & Q->Mask) != Q->Data) return 0;
  }
  return 1;
}

NX_STATUS NxMeterSelect(const NX_FIELD_ENTRY* const* Group, const NX_TUPLE* Tuple, UINT32* Meter) {
  while (*Group != NULL && !NxQualifies(*Group, Tuple)) Group++;
  if (*Group == NULL) return NX_E_NOT_FOUND;
  *Meter = (*Group)->Meter;
  return NX_OK;
}

typedef struct {
  UINT8 State, StateMask, Next, Advance;
  UINT16 Window, WindowMask;
} NX_PARSE_ROW;

const NX_PARSE_ROW* NxParserRow(const NX_PARSE_ROW* Rows, int Count, UINT8 State, UINT16 Window) {
  for (int Row = Count - 1; Row >= 0; Row--) {
    if ((State & Rows[Row].StateMask) == Rows[Row].State &&
        (Window & Rows[Row].WindowMask) == Rows[Row].Window)
      return &Rows[Row];
  }
  return NULL;
}

UINT64 NxIommuTranslate(UINT64* const* Directory, UINT32 Iova) {
  const UINT64* Table = Directory[Iova >> 22];
  if (Table == NULL) return 0;
  UINT64 Pte = Table[(Iova >> 12) & 0x3FF];
  return (Pte & 1) ? (Pte & ~0xFFFull) | (Iova & 0xFFF) : 0;
}

void NxPostBuffer(UINT16 Queue, const void* Frame);
void NxTransmit(UINT32 Hop, const void* Frame);

NX_STATUS NxModelReceive(NX_UNIT* Unit, const NX_NTUPLE* Filters, const NX_TUPLE* Tuple,
                         const void* Frame) {
  UINT32 Key[NX_WORDS] = {Tuple->SrcIp, Tuple->DstIp, Tuple->SrcPort, Tuple->DstPort,
                          Tuple->Protocol},
         Action, Hop;
  if (NxTcamLookup(Unit, Key, &Action) == NX_OK && Action == 0) {
    NxTrace("dropped on VLAN %u", Tuple->Vlan);
    return NX_OK;
  }
  if (NxL3RouteFind(Unit, Tuple->DstIp, &Hop) == NX_OK)
    NxTransmit(Hop, Frame);
  else
    NxPostBuffer(NxSteer(Filters, Tuple, 0), Frame);
  return NX_OK;
}

// Bit i of `Accepts[c]` says that position i takes c; `Repeats` marks the positions with a plus.
typedef struct {
  UINT64 Accepts[256], Repeats, Final;
} NX_PATTERN;

void NxPatternLoad(NX_PATTERN* Pattern, const UINT8* Text) {
  *Pattern = (NX_PATTERN){0};
  for (UINT64 Bit = 1; *Text && Bit; Text++) {
    if (*Text == '+') {
      Pattern->Repeats |= Pattern->Final;
      continue;
    }
    for (int Byte = 0; Byte < 256; Byte++) {
      if (*Text == '.' || *Text == Byte) Pattern->Accepts[Byte] |= Bit;
    }
    Pattern->Final = Bit;
    Bit <<= 1;
  }
}

NX_STATUS NxPatternScan(const NX_PATTERN* Pattern, const UINT8* Data, UINT32 Size, UINT32* End) {
  UINT64 Live = 0;
  for (*End = 0; *End < Size;) {
    Live = (Live << 1 | 1 | (Live & Pattern->Repeats)) & Pattern->Accepts[Data[(*End)++]];
    if (Live & Pattern->Final) return NX_OK;
  }
  return NX_E_NOT_FOUND;
}
