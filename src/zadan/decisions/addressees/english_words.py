"""The closed classes of English words, by which a name's part in a sentence shows."""

from zadan.decisions.addressees.names import TITLES, words

HELLOS = words("""
    hi hello hey heya hiya howdy yo greetings morning afternoon evening night goodnight gn gm bye goodbye
""")
COURTESIES = HELLOS | words("""
    thanks thx ty tnx thanx cheers sorry please pls plz congrats congratulations dear oi psst wbu hbu wdyt
""")
FILLERS = COURTESIES | words("""
    ok okay k alright righty right well so and but or oh ah aw um uh hmm hm wow whoa yes yeah yep yup no
    nope nah lol lmao haha btw anyway also now then wait sure cool great nice good actually seriously
    honestly ugh omg oops damn yea careful exactly true agreed welcome np
""")
TAILS = words("lol lmao haha hehe x xx xd please pls plz too though tho again btw")
SMALL_TALK = FILLERS | words("""
    there again all everyone everybody guys folks friends team both two y how are is you u it going doing
    today what up i 'm 's back see later to meet things
""")

SUBJECTS = words("i you u we they he she it")
YOU = words("you u your ur yours yourself ya")
DETERMINERS = words("the a an my your ur our their his her some any every no another")
WH = words("what whats how hows why where wheres when who whos which whose")
AUXILIARIES = words("""
    is are am was were do does did have has had can could will would shall should may might must r
    isn aren wasn weren don doesn didn haven hasn won couldn wouldn shouldn
    isnt arent dont doesnt didnt cant wont
""")
PREPOSITIONS = words("""
    to with for from of at by about on in into onto like unlike as than against toward towards near beside
    behind after before without between around under over past except besides via per upon vs
""")
CONJUNCTIONS = words("and or but if because cause since while whether unless until nor &")
ADVERBS = words("just never always already also still even only really probably actually once often")
PAST_TENSES = words("""
    said told went got made took gave came left thought knew saw put set ran won lost sent kept felt
    found brought bought wrote broke ate fell met paid hit
""")
COMMANDS = words("""
    tell say give show explain describe help look listen come go get take make let lets try stop wait
    check see use put keep be bring pick choose share read write sing play run open close type install
    remind recommend suggest teach translate talk speak answer ask find think imagine calm shut hold roll
    sit stand move stay leave meet watch hurry continue summarize summarise list name introduce guess
    remember follow pass send call start finish turn weigh jump wake relax
""")
TAKE_A_PERSON = words("""
    ask tell told call meet met see saw seen know knew love hate miss help blame trust invite find thank
    found get got give gave bring brought hit kill heal grab hug kiss follow watch let make made mean meant
    think thought guess believe hear heard want need leave left remember be been not only just even
    maybe poor take took send sent show join pay owe wake save pick choose prefer mention beat marry
""")
END_A_CLAUSE = words("""
    me it this that them there here too much lot though tho today tonight tomorrow up out back ahead away
    down correct luck job work one done idea point question birthday moment sec fine problem worries really
    agree reckon works worked yet again honest wish
""")
RELATIONS = words("""
    sister brother friend wife husband mother father son daughter boss cousin colleague neighbour neighbor
    partner dog cat
""")
NAMES_THAT_ARE_WORDS = words("""
    will may mark bill hope grace rose pat sue rob drew chase grant faith joy dawn art sky summer april
    june august em max ray penny jack frank nick chuck guy don miles sunny sage
""")

POINT_BACK = words("that those it them he she him they else more instead example mean")
CARRY_ON = words("why and but so then really because yes yeah no ok okay oh thanks thank wow hmm")

OPEN_A_CLAUSE = SUBJECTS | YOU | WH | COMMANDS | words("im youre thats its this there any if")
OPEN_A_CLAUSE |= FILLERS - ADVERBS - words("and or now then")
NEED_A_NOUN = PREPOSITIONS | DETERMINERS | CONJUNCTIONS | AUXILIARIES | WH | words("'s 'm i")
COME_BEFORE_A_VERB = SUBJECTS | ADVERBS | words("to go and will can should would 'll 't 'd 'm not everyone")
KNOWN = OPEN_A_CLAUSE | NEED_A_NOUN | FILLERS | END_A_CLAUSE | SMALL_TALK | TITLES
