"""What a full stop can mean besides the end of a sentence, language by language."""

from collections.abc import Sequence
from dataclasses import dataclass, replace


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


@dataclass(frozen=True)
class Conventions:
    """Words are in lower case and lack their last full stop."""

    leading: frozenset[str] = frozenset()
    """Abbreviations that never end a sentence, such as titles."""
    trailing: frozenset[str] = frozenset()
    """Abbreviations that end a sentence if a capital follows."""
    numbering: frozenset[str] = frozenset()
    """Words that are abbreviations only before a number."""
    starters: frozenset[str] = frozenset()
    """Function words, which have a capital only at the start of a sentence."""
    ordinals: bool = False
    """Whether "3." means "third" even before a capital."""
    noun_capitals: bool = False
    """Whether every noun has a capital."""
    is_complete: bool = False
    """Whether the lists have so many abbreviations that no other word is taken for one."""

    def __or__(self, other: "Conventions") -> "Conventions":
        return Conventions(
            self.leading | other.leading,
            self.trailing | other.trailing,
            self.numbering | other.numbering,
            self.starters | other.starters,
            self.ordinals or other.ordinals,
            self.noun_capitals or other.noun_capitals,
            self.is_complete or other.is_complete,
        )


_EVERYWHERE = Conventions(
    leading=_words("dr prof mr mrs ms st vs cf e.g i.e ca sr sra ing mme mlle mgr feat"),
    trailing=_words("etc inc ltd co corp jr al bros tel max min km kg cm mm approx ibid"),
    numbering=_words(
        "no nos nr n p pp art fig vol op ch sec tab jan feb mar apr jun jul aug sep sept oct okt"
        " nov dec dez"
    ),
)
_GERMAN = Conventions(
    leading=_words(
        """abb abs allg bd bspw bzgl bzw d.h dipl dt ehem eigtl einschl engl ev evt evtl exkl fr
        frl frz geb gegr gem gest ggf ggü griech hl hr hrn hrsg inkl insb ital jur kath kt lat lt
        med mind pfr phil rd resp rer röm russ schweiz eidg sog span stv u.a v.a vgl z.b
        zb z.t z.z zzgl zw verh gebr mhd ahd alem bsp"""
    ),
    trailing=_words(
        """usw usf chr jh jhd jhdt mio mrd mia str std ff tsd aufl anm ggfs vllt vlt vll eig inkl
        mwst tägl urspr wahrsch zit hbf proz sek pkt od u.ä u.v.m e.v n.chr v.chr jt"""
    ),
    numbering=_words("nr kap ziff s mo di mi do sa so"),
    starters=_words(
        """aber alle allerdings als also am an auch auf aus außerdem bei beim bereits bis da dabei
        dadurch dafür daher damit danach dann das dass dazu dem den denn dennoch der deshalb die
        dies diese diesem diesen dieser dieses doch dort du durch ein eine einem einen einer er es
        für heute hier ich ihr ihre im in inzwischen jedoch jetzt leider man mein meine mit nach
        nachdem neben nicht noch nun nur ob obwohl ohne schon sein seine seit sie so trotz
        trotzdem um und unser unter vom von vor während warum was weil wenn wer wie wir wo zu zudem
        zum zur zwar
        d s de dr ds di dä dää das des em ä e en er är äs mer mir si sii uf vo au ou u für bi bim
        nach noch siit sit zwüsche wo wänn wenn dänn denn ig i"""
    ),
    ordinals=True,
    noun_capitals=True,
    is_complete=True,
)
_BY_LANGUAGE = {
    **dict.fromkeys(("deu", "gsw", "bar", "nds", "ltz", "swg", "ksh", "pfl"), _GERMAN),
    "eng": Conventions(
        leading=_words(
            "adm capt cmdr col gen gov hon lt maj messrs mt ft pres rep rev sen sgt supt v viz"
        ),
        trailing=_words(
            """a.m p.m ave blvd rd dept est esp ext govt lb lbs oz misc hr hrs yr yrs appt assn ph.d
            calif fla tex mon tue tues thu thur thurs fri incl ed eds sq vol"""
        ),
        starters=_words(
            """a after all also although an and as at but for he her his how however i if in it its
            many my now on our she so some that the their then there these they this those to we
            what when while why with you your"""
        ),
        is_complete=True,
    ),
    "fra": Conventions(
        leading=_words("m mm me pr av bd ste env apr éd ex c.-à-d chap"),
        trailing=_words("j.-c hab sq boul"),
        numbering=_words("janv févr avr juil déc t"),
        starters=_words(
            "au ce cela ces cette dans elle elles en il ils je la le les mais nous on par pour "
            "un une"
        ),
    ),
    "ita": Conventions(
        leading=_words("sig sigg dott avv arch geom on sen rag gen es cfr sig.ra prof.ssa"),
        trailing=_words("ecc pag a.c d.c"),
        starters=_words("il lo la gli le un una ma per questo questa nel non"),
    ),
    "spa": Conventions(
        leading=_words("srta dra lic dña av avda ej gral sto sta ee"),
        trailing=_words("ud uds pág núm aprox uu a.c d.c"),
        starters=_words("el la los las un una pero en es por este esta no"),
    ),
    "por": Conventions(
        leading=_words("dra av exmo exma eng profa ex"), trailing=_words("pág ltda")
    ),
    "nld": Conventions(
        leading=_words("dhr mevr mw drs ir bijv bv o.a d.w.z m.b.t t.o.v i.p.v resp zgn incl excl"),
        trailing=_words("enz blz e.d"),
        starters=_words("de het een ik hij zij ze we wij dit dat er maar"),
    ),
    **dict.fromkeys(
        ("ces", "slk"),
        Conventions(
            leading=_words(
                "např napr tzv tj mj resp mudr judr phdr rndr doc bc sv ul nám popř příp tzn čs gen"
            ),
            trailing=_words("atd atď apod aj tis mil mld stol str odst sb kč hod"),
        ),
    ),
    "cat": Conventions(leading=_words("dra av pl ex"), trailing=_words("pàg núm aprox")),
    "ell": Conventions(leading=_words("καθ δρ αγ βλ π.χ δηλ οδ λεωφ"), trailing=_words("κλπ σελ")),
    "hun": Conventions(
        leading=_words("pl ún ill kb id ifj özv ld"), trailing=_words("stb krt kft")
    ),
    "ron": Conventions(leading=_words("dl dna str bd sf conf jud ex"), trailing=_words("pag nr")),
    **dict.fromkeys(
        ("hrv", "srp", "bos", "slv"),
        Conventions(
            leading=_words("npr tzv tj sv ul gosp gđa mag dipl нпр тзв тј др проф св ул"),
            trailing=_words("itd ipd god str br итд год"),
        ),
    ),
    **dict.fromkeys(
        ("ind", "msa"),
        Conventions(
            leading=_words("jl jln bpk ir drs hj kab kec kel tn ny yth pn en"),
            trailing=_words("dll dsb dst dkk rp hlm"),
        ),
    ),
    "fin": Conventions(leading=_words("esim mm ns ks"), trailing=_words("jne yms ym")),
    "tur": Conventions(leading=_words("doç yrd av sn"), trailing=_words("vb vs")),
    "pol": Conventions(
        leading=_words("np tzw tzn tj m.in ul św inż hab ks gen im"),
        trailing=_words("itd itp tys mln godz proc"),
        numbering=_words("ok"),
    ),
    **dict.fromkeys(
        ("dan", "nob", "nno", "swe"),
        Conventions(
            leading=_words("bl.a f.eks t.ex dvs s.k hr kl pga ift iflg evt inkl mht jf"),
            trailing=_words("osv m.m m.fl kr mio mia pct"),
        ),
    ),
    **dict.fromkeys(
        ("rus", "ukr", "bel", "bul"),
        Conventions(
            leading=_words(
                """им ім ул вул св проф акад англ нем лат фр греч рус укр исп итал яп кит напр см
                ср т.е т.к т.н пос дер оз ст пер род ок ген тов просп пров смт"""
            ),
            trailing=_words("г гг в вв др пр руб грн коп тыс тис млн млрд т.д т.п н.э стр обл чел"),
            starters=_words("в на он она они это но по после с из его также для при к"),
        ),
    ),
}

_SAME = {"nor": "nob", "hbs": "hrv", "zsm": "msa"}


def conventions_of(languages: Sequence[str]) -> Conventions:
    """The conventions of these languages, or of all languages where none is named."""
    conventions = _EVERYWHERE
    for language in languages or _BY_LANGUAGE:
        code = language[:3]
        conventions |= _BY_LANGUAGE.get(_SAME.get(code, code), _EVERYWHERE)
    if languages:
        return conventions
    # One language's short abbreviation is another's word, such as "me", "on" and "es".
    leading = {word for word in conventions.leading if len(word) > 2} | _EVERYWHERE.leading
    return replace(conventions, leading=frozenset(leading))
